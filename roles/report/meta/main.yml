---
galaxy_info:
  author: slotbench maintainers
  description: Write the slot benchmark's reports and selection
  license: GPL-3.0-or-later
  min_ansible_version: "2.22"
dependencies: []
