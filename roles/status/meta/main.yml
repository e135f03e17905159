---
galaxy_info:
  author: slotbench maintainers
  description: Show whether the slots are warm
  license: GPL-3.0-or-later
  min_ansible_version: "2.22"
dependencies: []
