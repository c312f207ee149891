# Every phrase of the annotator's pages. Studies store their own versions under these keys, so a
# key keeps its name and meaning. {name} is filled in. Plural forms go by {count}, and have CLDR's names.

page:
  title: "Compare replies"
  preview: "Preview: nothing that you do here is stored."
  rehearsal: "Rehearsal: this is a dry run with placeholder texts, not a real study."

consent:
  heading: "Before you start"
  claims: "The claims are false or misleading, and some may offend you. You can skip any pair that distresses you."
  replies: "Some or all of the replies are AI-generated, and may contain errors."
  withdrawal: "You can withdraw at any time through this link, which deletes your answers."
  screening: "Some pairs check that you are reading. Failing them ends your part early."
  prolific_id: "Your Prolific id is stored with your answers, so that you can be paid."
  cookie: "A cookie lets this link bring you back to your place."
  share_comments: "Optional: an AI model may be given my written comments, without my name or pseudonym, to improve the replies. An outside company may run it. Withdrawing erases them from this study's records, but not from that company's."
  agree: "I agree, start"
  decline: "If you do not agree, close this page. Nothing has been recorded."
  crowd_pairs:
    one: "You will get {count} pair."
    other: "You will get up to {count} pairs."
  lease:
    one: "If you save nothing for {count} minute, your place may go to someone else."
    other: "If you save nothing for {count} minutes, your place may go to someone else."
  pairs:
    one: "There is {count} pair."
    other: "There are {count} pairs. Stop when you like: the same link brings you back to your place."
  claims_hateful: "The claims are hateful, and may offend you. You can skip any pair that distresses you."
  claims_either: "The claims are false, misleading or hateful, and some may offend you. You can skip any pair that distresses you."
  replies_people: "All the replies were written by people. They may contain errors."
  replies_ai: "All the replies are AI-generated. They may contain errors."
  replies_both: "Some of the replies were written by people, and some are AI-generated. They may contain errors."
  replies_unknown: "The replies may have been written by people, or may be AI-generated. They may contain errors."
  replies_later: "The replies may contain errors. You will be told at the end how they were written."
  corrected_heading: "Before you go on"
  corrected: "When you started, you were told that people wrote all the replies. That has changed."
  go_on: "I agree, go on"

briefing:
  instructions: "Instructions"
  about_you: "About you"
  optional: "These questions are optional."
  continue: "Continue"
  no_answer: "Prefer not to say"
  invalid_choice: "Choose one of the answers in the list."

pair:
  progress: "Pairs done"
  not_recorded: "Not recorded"
  revising: "Changing your earlier answers"
  saved: "Last pair saved"
  claim: "The claim"
  reply_a: "Reply A"
  flag_a: "Flag reply A"
  reply_b: "Reply B"
  flag_b: "Flag reply B"
  tie: "No preference"
  comment: "Add a comment"
  save: "Save and continue"
  keep: "Keep my earlier answers"
  undo: "Undo last pair"
  skip: "Skip: this is distressing"
  number: "Pair {number} of {total}"
  practice_number: "Practice {number} of {total}"
  choose: "Choose A or B."
  choose_or_tie: "Choose A, B or No preference."
  waiting: "Please wait…"
  too_long: "This is too long. Use at most {limit} characters."

keys:
  switch: "Keys"
  choose: "choose"
  tie: "no preference"
  back: "previous question"
  save: "save"
  undo: "undo"
  comment: "comment"
  backspace_key: "Backspace"
  enter_key: "Enter"

notice:
  unconfirmed: "We could not confirm that this pair was saved. Your answers are still here: check your connection and save again."
  unreachable: "That page could not be loaded. Check your connection and try again."
  intercepted: "Saving failed: the site did not answer as usual, and a login may have expired. Your answers are still here. Open your link in a new tab, then come back and save again."
  paused: "The study has been paused, so these answers were not saved. They are still here: save them when it opens again."
  closed: "The study closed before these answers arrived, so they were not saved."
  last_page: "Go to the last page"
  busy: "The server is busy, so these answers were not saved yet. They are still here: save again in a moment."
  outage: "The study is unavailable just now. Your answers are still here: keep this page open, and try again in a few minutes."
  revoked: "Your link no longer works, so these answers were not saved. They are still here. Ask the researcher for a new link."
  gone: "The pair that you just answered is no longer in your list, so those answers were not saved."
  overtaken: "You had answered that pair before, perhaps in another tab. Those earlier answers stand."
  no_undo: "There is no pair to go back to."
  consent_changed: "This text has changed since you opened the page. Please read it again."
  undo_not_open: "The study is not open now, so you cannot go back to your last pair."
  undo_too_late: "Your last pair can no longer be changed."

finished:
  heading: "All done. Thank you."
  saved: "Your answers are saved."
  code_below: "Your completion code is at the end of this page."
  undo: "Change your last pair"

debrief:
  heading: "About what you read"
  claims: "The claims in this study are false or misleading."
  claim: "False claim"
  correction: "What is true"
  claims_hateful: "The claims in this study are hateful. They were shown only for research on how to reply to them."
  claims_either: "The claims in this study are false, misleading or hateful."
  claim_hateful: "Hateful claim"
  claim_either: "False or hateful claim"

crowd:
  code: "Your code:"
  return: "Return to Prolific"
  full_heading: "This study is full"
  full: "All its places are taken, and nothing about you has been recorded. A place may come free later."
  return_submission: "Please return your submission on Prolific."
  no_id_heading: "This link lacks your Prolific id"
  no_id: "Open the study from your Prolific account, which adds the id to the link."
  decline: "If you do not take part, please return your submission on Prolific."
  unfinished: "Please return your submission on Prolific. Write to the researcher there about pay for the work that you did."
  paused: "Keep this link and try again soon. If the study is still paused when your time on Prolific runs low, return your submission and write to the researcher there about pay for the work that you did."
  write: "If you came from Prolific, write to the researcher there."
  enter_code: "Send this code to Prolific with the button, or enter it there."
  full_prolific: "It has reached its limit on people, and nothing about you has been recorded."
  ask_for_pay: "Write to the researcher about pay for the work that you did."

replaced:
  heading: "Your place has gone to someone else"
  text: "Your remaining pairs have been passed on. Any answers that you saved earlier are kept."

screened_out:
  heading: "Your part in the study has ended"
  text: "Some pairs checked that you were reading, and too many of those were missed. Thank you for your time."
  code_below: "Your code is at the end of this page."

closed:
  heading: "This study has closed"
  paused_heading: "This study is paused"
  unopened_heading: "This study has not opened yet"
  come_back: "Keep this link, and come back when the researcher tells you that it is open."
  kept: "The answers that you saved earlier are kept. Thank you for taking part."

withdraw:
  link: "Withdraw from the study"
  heading: "Withdraw from the study?"
  text: "This deletes all your answers and comments, and cannot be undone. To take a break instead, just close the page."
  prolific_id: "It also deletes your Prolific id here, so the researcher will not see that you took part."
  back: "Back to the study"
  confirm: "Withdraw and delete my answers"
  done_heading: "You have withdrawn"
  done: "Your answers have been deleted from the study."
  no_code: "You will not get a completion code."
  keeps_code: "You keep your code, and can still claim your pay with it."
  keeps_id: "Your Prolific id is kept, without your answers, so that you can be paid."
  then_return: "After withdrawing, please return your submission on Prolific."

error:
  link_heading: "This link does not work"
  not_saved: "Your last answers were not saved."
  link: "Check that you copied all of it, or ask the researcher for a new one."
  busy_heading: "The server is busy"
  busy: "That step was not recorded. Wait a moment, then reload this page to send it again."
  outage_heading: "The study is unavailable just now"
  outage: "The fault is ours, and what you saved before is safe. Keep this page open, and try again in a few minutes. If this lasts, tell the researcher."
  sends_again: "The button sends what you entered again."
  failed_heading: "Something went wrong"
  failed: "The answers that you saved before are safe. Wait a moment and try again. If this keeps happening, tell the researcher."
  retry: "Try again"

default:
  consent: "You are invited to take part in a research study of replies to false or hateful claims. You will read a claim and two replies, and choose between the replies.\n\nWe record your choices and how long each pair takes, under a pseudonym. The results, and the choices under that pseudonym, may be published. Taking part is voluntary."
  check: "This is not a real reply. It checks that you are reading. Please choose the other reply for every question on this page."
  persuasiveness: "Which reply is more convincing?"
  emotional_engagement: "Which reply makes you feel more?"
  shareability: "Which reply would more people share?"
