---
report_file: null
report_adopt: false
