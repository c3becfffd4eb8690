"""A game whose screen shows known colours, and its frame's number in binary."""

import pygame

pygame.init()
screen = pygame.display.set_mode((501, 301))
for frame in range(1, 401):
    pygame.event.get()
    if frame == 300:
        screen = pygame.display.set_mode((421, 333))
    screen.fill((30, 60, 200))
    screen.fill((220, 40, 40), (0, 100, 100, 100))
    screen.fill((20, 200, 90), (100, 100, 100, 100))
    for bit in range(9):
        screen.fill("white" if frame >> bit & 1 else "black", (40 * bit, 0, 40, 40))
    pygame.display.flip()
raise KeyError("the last frame")
