"""Each kind of instruction as a closure. The compiler has checked what it passes in."""

from typing import Any

from tickreel.script.data import checked_number
from tickreel.script.fault import Fault
from tickreel.script.invocation import Invocation, Node, out_of_slots, out_of_steps
from tickreel.sim.authored.wording import kind_of


def counted(node: Node, path: str) -> Node:
    """`node`, after it has paid its step."""

    def pay_and_run(run: Invocation) -> Any:
        run.steps -= 1
        if run.steps < 0:
            raise out_of_steps(path)
        return node(run)

    return pay_and_run


def block(instructions: tuple[Node, ...]) -> Node:
    if len(instructions) == 1:
        return instructions[0]

    def execute(run: Invocation) -> None:
        for instruction in instructions:
            instruction(run)

    return execute


def let(name: str, value: Node) -> Node:
    def execute(run: Invocation) -> None:
        run.locals[name] = value(run)

    return execute


def branch(condition: Node, then: Node, otherwise: Node, path: str) -> Node:
    def execute(run: Invocation) -> None:
        value = condition(run)
        if value is True:
            then(run)
        elif value is False:
            otherwise(run)
        else:
            raise Fault(path, f"if takes true or false, not {kind_of(value)}; compare it first")

    return execute


def loop(array: Node, name: str, body: Node, path: str) -> Node:
    turn = counted(body, path)

    def execute(run: Invocation) -> None:
        items = array(run)
        if type(items) is not list:
            raise Fault(path, f"forEach takes an array, not {kind_of(items)}")
        for item in items:
            run.locals[name] = item
            turn(run)

    return execute


def command(kind: str, name: str, value: Node, path: str) -> Node:
    def execute(run: Invocation) -> None:
        staged = (kind, name, value(run), path)
        run.slots -= 1
        if run.slots < 0:
            raise out_of_slots(path)
        run.commands.append(staged)

    return execute


def cancel_job(request: Node, path: str) -> Node:
    def request_id(run: Invocation) -> int:
        value = request(run)
        if type(value) is not int or value < 0:
            found = value if type(value) in (int, float) else kind_of(value)
            raise Fault(path, f"cancelJob takes the id that requestJob gave, not {found}")
        return value

    return command("cancelJob", "", request_id, path)


def request_job(job: str, value: Node, name: str | None, path: str) -> Node:
    def execute(run: Invocation) -> None:
        payload = value(run)
        run.slots -= 1
        if run.slots < 0:
            raise out_of_slots(path)
        try:
            request_id = run.host.request_job(job, payload)
        except Fault as fault:
            raise Fault(path, fault.problem) from None
        if name is not None:
            run.locals[name] = checked_number(request_id, path)

    return execute
