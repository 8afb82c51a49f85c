"""The main screen, the classroom screen, and the dialogs that open over them."""
