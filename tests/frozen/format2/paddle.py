"""A pygame app that fills rectangles, which are the same pixels everywhere."""

import random

import pygame

import tickreel

pygame.init()
screen, clock = pygame.display.set_mode((64, 48)), pygame.time.Clock()
paddle, ball, presses = pygame.Rect(24, 42, 16, 4), pygame.Rect(8, 0, 4, 4), 0
while True:
    presses += sum(event.type == pygame.KEYDOWN for event in pygame.event.get())
    keys = pygame.key.get_pressed()
    paddle.x += (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]) * clock.tick(30) // 16
    ball.y += 3
    if ball.y > 48:
        ball.topleft = random.getrandbits(6), 0
    screen.fill((0, 0, 80))
    screen.fill((255, 255, 255), paddle)
    screen.fill((255, 0, 0), ball)
    pygame.display.flip()
    tickreel.tick(paddle=paddle, presses=presses)
