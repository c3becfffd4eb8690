"""The order in which a program gets the answers to its calls, on any thread or event loop.

A recording lets one answer through at a time, when all of the program's threads and tasks are
waiting. A replay does the same in the recorded order, so the program takes the same course however
the scheduler runs. The end of a wait, such as a timer, takes its turn like an answer. Requests and
answers are bytes here; `tickreel.calls` gives them their meaning.
"""
