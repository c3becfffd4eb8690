"""The window and the keyboard. Each frame is one tick of orchard.reel."""

import random

import pygame

import tickreel
from orchard import BASKET_WIDTH, BASKET_Y, HEIGHT, RED, SKY, WICKER, WIDTH, Orchard

FRAME_RATE = 60
SCALE = 40
DIRECTIONS = {pygame.K_LEFT: "left", pygame.K_RIGHT: "right"}


def main() -> None:
    pygame.init()
    screen = pygame.display.set_mode((WIDTH * SCALE, HEIGHT * SCALE))
    pygame.display.set_caption("Orchard: arrow keys move, Escape ends")
    font = pygame.font.Font(size=SCALE)
    clock = pygame.time.Clock()

    seed = random.getrandbits(32)
    with tickreel.record(Orchard, "orchard.reel", seed=seed, rate=FRAME_RATE, replace=True) as run:
        while True:
            events = pygame.event.get()
            if any(ends_the_game(event) for event in events):
                break
            run.step(key_changes(events), dt=clock.tick(FRAME_RATE) / 1000)
            paint(screen, font, run.sim)
    pygame.quit()


def ends_the_game(event: pygame.Event) -> bool:
    is_escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
    return is_escape or event.type == pygame.QUIT


def key_changes(events: list[pygame.Event]) -> list[tuple[str, bool]]:
    """A reel holds plain values, so pygame's events stop here."""
    return [
        (DIRECTIONS[event.key], event.type == pygame.KEYDOWN)
        for event in events
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in DIRECTIONS
    ]


def paint(screen: pygame.Surface, font: pygame.font.Font, game: Orchard) -> None:
    screen.fill(SKY)
    for x, y in game.apples.values():
        pygame.draw.circle(screen, RED, (x * SCALE, y * SCALE), 0.4 * SCALE)
    basket = pygame.FRect(0, 0, BASKET_WIDTH * SCALE, 0.8 * SCALE)
    basket.center = (game.basket * SCALE, BASKET_Y * SCALE)
    pygame.draw.rect(screen, WICKER, basket, border_radius=8)
    screen.blit(font.render(f"{game.caught} caught", True, "black"), (12, 12))
    pygame.display.flip()


if __name__ == "__main__":
    main()
