"""The code that runs in the student process and in the judge. It must stay valid Python 3.11."""
