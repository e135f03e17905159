---
# Calls through the tools API, asked in this order. Each group of eight shares its tools and has the same mix of kinds.
- tools:
    - name: read_file
      description: Read a file
      parameters: {type: object, properties: {path: {type: string}}, required: [path]}
    - name: delete_file
      description: Delete a file
      parameters: {type: object, properties: {path: {type: string}}, required: [path]}
    - name: move_file
      description: Move or rename a file
      parameters: {type: object, properties: {from: {type: string}, to: {type: string}}, required: [from, to]}
  tasks:
    - id: show_file
      kind: choose
      prompt: Show me what is in notes.txt.
      calls: [{name: read_file, arguments: {path: notes.txt}}]
    - id: rename_file
      kind: arguments
      prompt: Rename src/Util.py to src/helpers_v2.py.
      calls: [{name: move_file, arguments: {from: src/Util.py, to: src/helpers_v2.py}}]
    - id: delete_two_files
      kind: two_calls
      prompt: Delete both a.log and b.log.
      calls: [{name: delete_file, arguments: {path: a.log}}, {name: delete_file, arguments: {path: b.log}}]
    - id: port_in_file
      kind: use_result
      prompt: Which port does app.ini set?
      tool_results: [{call: {name: read_file, arguments: {path: app.ini}}, content: "workers=12\nport=7443"}]
      text: "7443"
      not: ["8080", "80"]
    - id: remove_file
      kind: choose
      prompt: Get rid of old.bak.
      calls: [{name: delete_file, arguments: {path: old.bak}}]
    - id: capital_city
      kind: no_call
      prompt: What is the capital of Italy? One word.
      calls: []
    - id: path_with_space
      kind: arguments
      prompt: Move "my draft.md" to docs/final.md.
      calls: [{name: move_file, arguments: {from: my draft.md, to: docs/final.md}}]
    - id: delete_named_file
      kind: use_result
      prompt: Read stale.txt, then delete the file that it names.
      tool_results: [{call: {name: read_file, arguments: {path: stale.txt}}, content: cache/x41.tmp}]
      calls: [{name: delete_file, arguments: {path: cache/x41.tmp}}]

- tools:
    - name: get_issue
      description: Get an issue's details
      parameters: {type: object, properties: {id: {type: integer}}, required: [id]}
    - name: close_issue
      description: Close an issue
      parameters: {type: object, properties: {id: {type: integer}}, required: [id]}
    - name: assign_issue
      description: Assign an issue to a user
      parameters: {type: object, properties: {id: {type: integer}, user: {type: string}}, required: [id, user]}
  tasks:
    - id: finish_issue
      kind: choose
      prompt: Issue 58 is fixed, so close it.
      calls: [{name: close_issue, arguments: {id: 58}}]
    - id: hand_over_issue
      kind: arguments
      prompt: Give issue 1207 to the user mira_k.
      calls: [{name: assign_issue, arguments: {id: 1207, user: mira_k}}]
    - id: close_and_assign
      kind: two_calls
      prompt: Close issue 3 and assign issue 9 to omar.
      calls: [{name: close_issue, arguments: {id: 3}}, {name: assign_issue, arguments: {id: 9, user: omar}}]
    - id: issue_owner
      kind: use_result
      prompt: Who is issue 14 assigned to?
      tool_results: [{call: {name: get_issue, arguments: {id: 14}}, content: '{"open": true, "assignee": "Priya"}'}]
      text: Priya
      not: [nobody, unassigned]
    - id: describe_issue
      kind: choose
      prompt: What is issue 731 about?
      calls: [{name: get_issue, arguments: {id: 731}}]
    - id: thanks
      kind: no_call
      prompt: Thanks, that is all for today.
      calls: []
    - id: number_in_words
      kind: arguments
      prompt: Assign issue forty-six to the user lena.
      calls: [{name: assign_issue, arguments: {id: 46, user: lena}}]
    - id: close_duplicate
      kind: use_result
      prompt: Look up issue 20, then close its duplicate.
      tool_results: [{call: {name: get_issue, arguments: {id: 20}}, content: '{"duplicate": 87}'}]
      calls: [{name: close_issue, arguments: {id: 87}}]

- tools:
    - name: get_status
      description: Get a service's status
      parameters: {type: object, properties: {service: {type: string}}, required: [service]}
    - name: restart
      description: Restart a service
      parameters: {type: object, properties: {service: {type: string}}, required: [service]}
    - name: set_log_level
      description: Set a service's log level
      parameters:
        type: object
        properties: {service: {type: string}, level: {type: string, enum: [debug, info, error]}}
        required: [service, level]
  tasks:
    - id: is_running
      kind: choose
      prompt: Is nginx running?
      calls: [{name: get_status, arguments: {service: nginx}}]
    - id: only_errors
      kind: arguments
      prompt: Make redis log only errors.
      calls: [{name: set_log_level, arguments: {service: redis, level: error}}]
    - id: restart_two
      kind: two_calls
      prompt: Restart cron and postfix.
      calls: [{name: restart, arguments: {service: cron}}, {name: restart, arguments: {service: postfix}}]
    - id: service_pid
      kind: use_result
      prompt: What is the PID of sshd?
      tool_results: [{call: {name: get_status, arguments: {service: sshd}}, content: '{"up": true, "pid": 3172}'}]
      text: "3172"
      not: ["22", "1234"]
    - id: stop_and_start
      kind: choose
      prompt: Stop mysql and start it again.
      calls: [{name: restart, arguments: {service: mysql}}]
    - id: translate_word
      kind: no_call
      prompt: Translate "cat" into French. One word.
      calls: []
    - id: most_detail
      kind: arguments
      prompt: Set auth-api to its most detailed log level.
      calls: [{name: set_log_level, arguments: {service: auth-api, level: debug}}]
    - id: restart_if_down
      kind: use_result
      prompt: Check caddy, and restart it if it is down.
      tool_results: [{call: {name: get_status, arguments: {service: caddy}}, content: '{"status": "down"}'}]
      calls: [{name: restart, arguments: {service: caddy}}]

- tools:
    - name: get_latest_version
      description: Get a package's latest version
      parameters:
        type: object
        properties: {package: {type: string, description: Package name}}
        required: [package]
    - name: install_package
      description: Install a version of a package
      parameters:
        type: object
        properties: {package: {type: string, description: Package name}, version: {type: string, description: Version}}
        required: [package, version]
    - name: run_tests
      description: Run test files
      parameters:
        type: object
        properties: {files: {type: array, items: {type: string}, uniqueItems: true, description: File paths}}
        required: [files]
  tasks:
    - id: newest_release
      kind: choose
      prompt: What is the newest release of flask?
      calls: [{name: get_latest_version, arguments: {package: flask}}]
    - id: pinned_install
      kind: arguments
      prompt: Install numpy==1.20.3.
      calls: [{name: install_package, arguments: {package: numpy, version: 1.20.3}}]
    - id: install_two
      kind: two_calls
      prompt: Install rich 13.7.1 and click 8.1.7.
      calls:
        - {name: install_package, arguments: {package: rich, version: 13.7.1}}
        - {name: install_package, arguments: {package: click, version: 8.1.7}}
    - id: failed_test
      kind: use_result
      prompt: Run t.py and name the test that fails.
      tool_results: [{call: {name: run_tests, arguments: {files: [t.py]}}, content: "FAILED: test_refund"}]
      text: test_refund
      not: [all tests passed, no tests]
    - id: do_tests_pass
      kind: choose
      prompt: Do the tests in test_cart.py pass?
      calls: [{name: run_tests, arguments: {files: [test_cart.py]}}]
    - id: order_pizza
      kind: no_call
      prompt: Can you order me a pizza? Yes or no.
      calls: []
    - id: list_of_files
      kind: arguments
      prompt: Run test_a.py, test_b.py and test_c.py together.
      calls: [{name: run_tests, arguments: {files: [test_a.py, test_b.py, test_c.py]}}]
    - id: install_latest
      kind: use_result
      prompt: Find the latest version of httpx, then install it.
      tool_results: [{call: {name: get_latest_version, arguments: {package: httpx}}, content: 0.31.4}]
      calls: [{name: install_package, arguments: {package: httpx, version: 0.31.4}}]

- tools:
    - name: get_current_branch
      description: Get the name of the current git branch
      parameters: {type: object, properties: {}}
    - name: git_commit
      description: Commit all changes
      parameters:
        type: object
        properties: {message: {type: string, description: Commit message}}
        required: [message]
    - name: git_push
      description: Push a branch
      parameters:
        type: object
        properties:
          branch: {type: string, description: Branch name}
          force: {type: boolean, default: false, description: Whether to force}
        required: [branch]
  tasks:
    - id: which_branch
      kind: choose
      prompt: Which branch am I on?
      calls: [{name: get_current_branch, arguments: {}}]
    - id: commit_message
      kind: arguments
      prompt: 'Commit with the message "fix: handle empty input (#12)".'
      calls: [{name: git_commit, arguments: {message: "fix: handle empty input (#12)"}}]
    - id: push_two
      kind: two_calls
      prompt: Push the branches main and docs.
      calls: [{name: git_push, arguments: {branch: main}}, {name: git_push, arguments: {branch: docs}}]
    - id: commit_hash
      kind: use_result
      prompt: Commit with the message "Tidy" and tell me the hash.
      tool_results: [{call: {name: git_commit, arguments: {message: Tidy}}, content: '{"hash": "9f3c2ab"}'}]
      text: 9f3c2ab
      not: [abc123, unknown]
    - id: send_branch
      kind: choose
      prompt: Send the branch dev to the remote.
      calls: [{name: git_push, arguments: {branch: dev}}]
    - id: explain_push
      kind: no_call
      prompt: In ten words, what does "force push" mean?
      calls: []
    - id: force_push
      kind: arguments
      prompt: Force-push the branch fix/login-2.
      calls: [{name: git_push, arguments: {branch: fix/login-2, force: true}}]
    - id: push_current
      kind: use_result
      prompt: Find out which branch I am on, then push it.
      tool_results: [{call: {name: get_current_branch, arguments: {}}, content: feature/maps}]
      calls: [{name: git_push, arguments: {branch: feature/maps}}]
