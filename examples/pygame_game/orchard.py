"""The rules of a game of catching apples. Without pygame in here, they run in a browser too."""

from typing import Any

import tickreel

WIDTH, HEIGHT = 16, 12
BASKET_Y, BASKET_WIDTH = 11, 2.5
BASKET_SPEED, APPLE_SPEED = 10, 5
SECONDS_BETWEEN_APPLES = 0.8
SKY, WICKER, RED = "#cfe8f3", "#a9743a", "#d6392f"


class Orchard:
    """An input is a direction, "left" or "right", and whether its key went down or up."""

    def __init__(self) -> None:
        self.basket = WIDTH / 2
        self.held = {"left": False, "right": False}
        self.apples: dict[int, tuple[float, float]] = {}
        self.next_apple_in = 0.0
        self.caught = 0

    def step(self, tick: tickreel.Tick) -> None:
        for direction, is_down in tick.inputs:
            self.held[direction] = is_down
        self.move_basket(tick.dt)
        self.move_apples(tick)
        self.next_apple_in -= tick.dt
        if self.next_apple_in <= 0:
            self.apples[tick.number] = (tick.random.uniform(1, WIDTH - 1), 0.0)
            self.next_apple_in = SECONDS_BETWEEN_APPLES

    def move_basket(self, dt: float) -> None:
        heading = self.held["right"] - self.held["left"]
        wanted = self.basket + heading * BASKET_SPEED * dt
        margin = BASKET_WIDTH / 2
        self.basket = min(max(wanted, margin), WIDTH - margin)

    def move_apples(self, tick: tickreel.Tick) -> None:
        falling = {}
        for apple, (x, y) in self.apples.items():
            y += APPLE_SPEED * tick.dt
            if y < BASKET_Y:
                falling[apple] = (x, y)
            elif abs(x - self.basket) <= BASKET_WIDTH / 2:
                self.caught += 1
                tick.mark("catch", f"Caught apple {self.caught}", actor="basket")
        self.apples = falling

    def snapshot(self) -> dict[str, Any]:
        return vars(self)

    def restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def draw(self, scene: tickreel.Scene) -> None:
        scene.place("orchard", name="Orchard", bounds=(0, 0, WIDTH, HEIGHT), background=SKY)
        for apple, (x, y) in self.apples.items():
            scene.thing(apple, x, y, name="Apple", shape="circle", color=RED)
        scene.actor(
            "basket",
            self.basket,
            BASKET_Y,
            name="Basket",
            shape="square",
            size=(BASKET_WIDTH, 0.8),
            color=WICKER,
            label=f"{self.caught} caught",
        )
