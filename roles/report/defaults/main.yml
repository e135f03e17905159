---
report_file: null
