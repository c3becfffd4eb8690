"""The rules: couriers fetch parcels from the depot, ask for a route, and ride it."""

from typing import Any, Literal, TypedDict

from tickreel import math
from tickreel.drawing.scene import Scene
from tickreel.samples.courier import looks
from tickreel.samples.courier.rider import Rider
from tickreel.samples.courier.town import ADDRESSES, BRIDGE, DEPOT_DOOR, DEPOT_GATE, Cell
from tickreel.sim.jobs import Job, Result
from tickreel.sim.program import reads_only
from tickreel.sim.tick import Tick

NAMES = ("Ada", "Ben", "Kit", "Noor", "Otto", "Pia", "Ravi", "Sol")
SPEED = 0.2
FEE = 5


class RouteRequest(TypedDict):
    start: Cell
    goal: Cell
    bridge_open: bool


class Courier:
    """The town's program. Inputs are `{"order": address}` and `{"bridge": "open" or "closed"}`."""

    name = "courier"
    revision = "town-1"
    jobs = [Job("route", request=RouteRequest, result=list[Cell], timeout=5)]

    def __init__(self, couriers: int = 4) -> None:
        self.bridge_open = True
        self.orders = 0
        self.shelf: list[dict[str, Any]] = []
        self.delivered = dict.fromkeys(ADDRESSES, 0)
        self.couriers: dict[str, Rider] = {}
        for number in range(couriers):
            laps, seat = divmod(number, len(NAMES))
            desk = (2 + 2 * (seat % 4), 2 + seat // 4)
            key = NAMES[seat].lower() + (str(laps + 1) if laps else "")
            self.couriers[key] = rider = Rider(NAMES[seat], desk, float(desk[0]), float(desk[1]))
            if number % 4:  # three in four are on their way back from an earlier round
                _enter(rider, "town", list(ADDRESSES.values())[seat])
                rider.doing = "returning"

    def step(self, tick: Tick) -> None:
        # Results come first: a change of the bridge makes the riders forget their requests.
        for result in tick.results:
            self._take_route(result)
        for command in tick.inputs:
            if "order" in command:
                self.orders += 1
                self.shelf.append({"number": self.orders, "to": command["order"]})
            else:
                self._set_bridge(tick, command["bridge"] == "open")
        for key, rider in self.couriers.items():
            if rider.pause:
                rider.pause -= 1
            elif rider.path:
                _ride(rider)
            elif rider.place == "depot":
                self._act_in_depot(tick, key, rider)
            elif rider.request is None:
                self._act_in_town(tick, key, rider)

    def snapshot(self) -> dict[str, Any]:
        return {
            "bridge_open": self.bridge_open,
            "orders": self.orders,
            "shelf": self.shelf,
            "couriers": {key: vars(rider) for key, rider in self.couriers.items()},
            "delivered": self.delivered,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.bridge_open = state["bridge_open"]
        self.orders = state["orders"]
        self.shelf = state["shelf"]
        self.couriers = {key: Rider(**fields) for key, fields in state["couriers"].items()}
        self.delivered = state["delivered"]

    @reads_only
    def draw(self, scene: Scene) -> None:
        looks.draw(scene, self.couriers, self.shelf, self.bridge_open)

    def inspect(self, actor: str) -> list[object]:
        return looks.panels(self.couriers[actor])

    def fee(self) -> int:
        return FEE

    def _set_bridge(self, tick: Tick, is_open: bool) -> None:
        self.bridge_open = is_open
        tick.mark("bridge", "Mill Bridge opens again" if is_open else "Mill Bridge closes")
        for key, rider in self.couriers.items():
            if rider.request is not None:
                tick.cancel(rider.request)
                rider.request = None
            crosses_later = rider.path and rider.path[0] not in BRIDGE and BRIDGE[1] in rider.path
            if crosses_later and not is_open:
                del rider.path[1:]
                tick.mark("detour", f"{rider.name} needs another way across", actor=key)

    def _take_route(self, result: Result) -> None:
        rider = next(rider for rider in self.couriers.values() if rider.request == result.id)
        rider.request = None
        if result.outcome == "ok":
            rider.path = result.value
            rider.doing = "returning" if rider.parcel is None else "delivering"

    def _act_in_depot(self, tick: Tick, key: str, rider: Rider) -> None:
        if rider.parcel is not None:
            _enter(rider, "town", DEPOT_GATE)
        elif self.shelf:
            rider.parcel = parcel = {**self.shelf.pop(0), "since": tick.number}
            rider.doing = "loading"
            rider.pause = tick.random.randint(10, 40)
            rider.path = [(rider.desk[0], DEPOT_DOOR[1]), DEPOT_DOOR]
            tick.mark("pickup", f"Parcel {parcel['number']} for the {parcel['to']}", actor=key)
        else:
            rider.doing = "waiting"

    def _act_in_town(self, tick: Tick, key: str, rider: Rider) -> None:
        if rider.cell != rider.goal:
            ask = RouteRequest(start=rider.cell, goal=rider.goal, bridge_open=self.bridge_open)
            rider.request = tick.request("route", ask, actor=key)
            rider.doing = "asking"
        elif rider.parcel is None:
            _enter(rider, "depot", DEPOT_DOOR)
            rider.path = [(rider.desk[0], DEPOT_DOOR[1]), rider.desk]
        else:
            parcel, rider.parcel = rider.parcel, None
            self.delivered[parcel["to"]] += 1
            rider.earned += self.fee()
            rider.trips.append(tick.number - parcel["since"])
            rider.doing = "handing over"
            rider.pause = tick.random.randint(15, 35)
            tick.mark("delivery", f"The {parcel['to']} has parcel {parcel['number']}", actor=key)


def _enter(rider: Rider, place: Literal["depot", "town"], cell: Cell) -> None:
    rider.place = place
    rider.x, rider.y = map(float, cell)


def _ride(rider: Rider) -> None:
    x, y = rider.path[0]
    across, down = x - rider.x, y - rider.y
    if across or down:
        rider.facing = math.atan2(down, across)
    rider.x = round(rider.x + max(-SPEED, min(SPEED, across)), 1)
    rider.y = round(rider.y + max(-SPEED, min(SPEED, down)), 1)
    if (rider.x, rider.y) == (x, y):
        del rider.path[0]
