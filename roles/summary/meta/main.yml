---
galaxy_info:
  author: slotbench maintainers
  description: Compare models and prompts at summarizing a chat
  license: GPL-3.0-or-later
  min_ansible_version: "2.22"
dependencies: []
