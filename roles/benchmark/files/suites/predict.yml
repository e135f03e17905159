---
# Programs whose output is asked for.
- id: add_variables
  code: |
    a = 12
    b = 7
    print(a + b)
  output: "19"

- id: zip_to_dict
  code: |
    print(dict(zip("ab", [4, 7])))
  output: "{'a': 4, 'b': 7}"

- id: list_index
  code: |
    colors = ["red", "green", "blue", "pink", "gray"]
    print(colors[2])
  output: "blue"

- id: upper_case
  code: |
    word = "river"
    print(word.upper())
  output: "RIVER"

- id: dict_lookup
  code: |
    ages = {"ann": 31, "bob": 45, "cy": 28}
    print(ages["bob"] + 1)
  output: "46"

- id: call_function
  code: |
    def square(n):
        return n * n
    print(square(9))
  output: "81"

- id: concatenate
  code: |
    first = "sun"
    second = "flower"
    print(first + second)
  output: "sunflower"

- id: sum_list
  code: |
    numbers = [10, 20, 5]
    print(sum(numbers))
  output: "35"

- id: sort_list
  code: |
    numbers = [8, 3, 5]
    print(sorted(numbers))
  output: "[3, 5, 8]"

- id: append_item
  code: |
    items = [4, 6]
    items.append(9)
    print(items)
  output: "[4, 6, 9]"

- id: reassign
  code: |
    x = 6
    x = x * 7
    print(x)
  output: "42"

- id: replace_text
  code: |
    text = "good morning"
    print(text.replace("morning", "night"))
  output: "good night"

- id: slice_text
  code: |
    text = "keyboard"
    print(text[1:4])
  output: "eyb"

- id: missing_key
  code: |
    stock = {"pen": "blue"}
    print(stock.get("ink", "none left"))
  output: "none left"

- id: loop_total
  code: |
    total = 0
    for i in range(1, 6):
        total += i
    print(total)
  output: "15"

- id: filter_squares
  code: |
    print([n * n for n in range(6) if n % 2 == 1])
  output: "[1, 9, 25]"

- id: repeat_digits
  code: |
    x = "12"
    print(x * 2 + "3")
  output: "12123"

- id: shared_list
  code: |
    a = [1, 2]
    b = a
    b.append(5)
    print(a)
  output: "[1, 2, 5]"

- id: range_step
  code: |
    print(list(range(2, 12, 3)))
  output: "[2, 5, 8, 11]"

- id: join_reversed
  code: |
    words = "one two three".split()
    print("-".join(reversed(words)))
  output: "three-two-one"

- id: pop_last
  code: |
    items = [3, 8, 6]
    items.pop()
    print(items)
  output: "[3, 8]"

- id: first_true
  code: |
    print("" or "tea" or "milk")
  output: "tea"

- id: mutable_default
  code: |
    def add(item, box=[]):
        box.append(item)
        return len(box)
    print(add(7), add(8, []), add(9))
  output: "1 1 2"

- id: late_binding
  code: |
    steps = [lambda x: x + i for i in range(1, 4)]
    print([step(10) for step in steps])
  output: "[13, 13, 13]"

- id: spent_iterator
  code: |
    numbers = iter([3, 5, 7, 9])
    found = 5 in numbers
    print(sum(numbers), sum(numbers))
  output: "16 0"

- id: last_part
  code: |
    print("usr/local/bin".split("/")[-1])
  output: "bin"

- id: shallow_copy
  code: |
    a = [[1], [2]]
    b = a[:]
    b[0] += [3]
    b[1] = b[1] + [4]
    print(a)
  output: "[[1, 3], [2]]"

- id: remove_while_looping
  code: |
    items = [2, 4, 6, 7, 8, 10]
    for n in items:
        if n % 2 == 0:
            items.remove(n)
    print(items)
  output: "[4, 7, 10]"

- id: sort_digit_strings
  code: |
    print(sorted(["9", "100", "25"]))
  output: "['100', '25', '9']"

- id: caught_error
  code: |
    try:
        print(int("4x"))
    except TypeError:
        print("type")
    except ValueError:
        print("value")
  output: "value"
