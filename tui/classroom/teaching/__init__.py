"""Teaching with the class: live questions, a training set for each student, and the private page.

`polls` holds what the three kinds of process tell each other. `poll_count` and `overview` run in the server,
and the rest in the presenter's app. A student's side is in `spawn`: `student_polls` and `sample_page`.
"""
