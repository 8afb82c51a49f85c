"""Build self-contained HTML pages: a result's report with a student's own work, and a lesson's worksheet."""
