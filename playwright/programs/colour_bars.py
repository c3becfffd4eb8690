"""A game whose screen shows known colours, and its frame's number as the length of a bar."""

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
    screen.fill("black", (0, 0, 421, 40))
    screen.fill("white", (0, 0, frame, 40))
    pygame.display.flip()
raise KeyError("the last frame")
