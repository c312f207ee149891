UNFOLD = {"SITE_TITLE": "cnstudy"}
