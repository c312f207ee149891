"""Guesses for files in the shapes of public data sets and tools, with invented content."""

import pytest

from agents.material.posts.importing import LAYOUT as POSTS
from annotation.imports.claims import LAYOUT as CLAIMS
from annotation.imports.judgments import LAYOUT as JUDGMENTS
from annotation.imports.pairs import LAYOUT as PAIRS
from annotation.imports.texts import LAYOUT as TEXTS
from annotation.tables.columns.guessing import guess


# A column is written as header=guess. A star marks those that hold sentences.
@pytest.mark.parametrize(
    ("layout", "columns"),
    [
        (TEXTS, "cn_id=id,*hateSpeech=claim,*counterSpeech=text,hsType=,cnType=technique,age="),
        (TEXTS, "INDEX=,*HATE_SPEECH=claim,*COUNTER_NARRATIVE=text,TARGET=theme,VERSION="),
        (TEXTS, "*Myth=claim,Myth origin=,*Reply=text"),
        (TEXTS, "*Myth=claim,*Myth in German=,*Reply=text"),
        (TEXTS, "Myth #=,*Myth=claim,*Reply=text"),
        (TEXTS, "*Myth=claim,Reply ID=id,*Reply=text,Tone=style,*Notes="),
        (TEXTS, "*Claim=claim_text,Claim ID=claim,*Our response=text"),
        (TEXTS, "*Behauptung=claim,*Antwort=text"),
        (TEXTS, "*Rumour=claim,*Experts=system,*Model A=system,*Bot=system"),
        (TEXTS, "*Myth=claim,*Reply 1=system,*Reply 2=system,*Notes="),
        (TEXTS, "*text=claim,*counter_narrative=text"),
        (TEXTS, "*Myth=claim,*text=text,*Response="),
        (CLAIMS, "*Myth=claim,*The facts=correction,Category=theme"),
        (POSTS, "Tweet ID=,*Tweet Text=text,Author name=author"),
        (PAIRS, "*Myth=claim,*Reply A=left_text,*Reply B=right_text"),
        (JUDGMENTS, "*prompt=claim,WorkerId=annotator,winner=choice"),
        (TEXTS, "*Myth text=claim,*Reply text=text"),
        (TEXTS, "*Tweet Text=claim,Reply author=,*Reply Text=text"),
        (TEXTS, "*Myth=claim,*Reply=text,*Reply notes=,Strategy=technique"),
        (TEXTS, "*prompt=claim,*generated_text=text,*notes="),
        (CLAIMS, "Myth #=,*Myth=claim,Fact checker=,*Fact check=correction"),
        (POSTS, "user_name=username,user_location=,*user_description=,*text=text"),
        (POSTS, "*full_text=text,in_reply_to_screen_name=,user.screen_name=handle"),
        (POSTS, "Tweet Source=,*Tweet Text=text,Author Location=,Author Handle=handle"),
        (POSTS, "*text=text,retweeted_status.user.handle=,owner.handle=handle"),
        (POSTS, "tweet.in_reply_to_screen_name=,tweet.hashtags.text=,*tweet.full_text=text"),
        (POSTS, "Posted by=author,*Tweet=text"),
        (TEXTS, "*hate_speech.text=claim,*replies.text=text,replies.model=condition"),
        (PAIRS, "*Myth=claim,*Model A=left_text,*Model B=right_text"),
        (
            JUDGMENTS,
            "HITId=,*Title=,AssignmentDurationInSeconds=,AutoApprovalDelayInSeconds=,"
            "WorkerId=annotator,AcceptTime=,SubmitTime=submitted_at,WorkTimeInSeconds=seconds,"
            "*Input.claim=claim,*Input.reply_a=left_text,*Input.reply_b=right_text,"
            "Answer.comment=,Answer.better=choice",
        ),
        (
            JUDGMENTS,
            "question_id=claim,model_a=left_condition,model_b=right_condition,winner=choice,"
            "judge=annotator,turn=,tstamp=submitted_at",
        ),
        (JUDGMENTS, "*Myth=claim,*Model A=left_text,*Model B=right_text,Vote=choice"),
        (JUDGMENTS, "claim=claim,left=left,right=right,left_chosen=left_chosen,Gold label="),
    ],
)
def test_guesses(layout, columns):
    headers, names = zip(*(column.split("=") for column in columns.split(",")), strict=True)
    row = ["This is a whole sentence." if header[0] == "*" else "x1" for header in headers]
    assert guess([header.lstrip("*") for header in headers], [row], layout) == list(names)
