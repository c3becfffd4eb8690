"""Ledges and pits, and the sides of all ground that stands up or goes down."""

SHEET = """
ledge             cliff             bank              bricks            piles
oooooooooooooooo  llllllllllllllll  oooooooooooooooo  eeeeeeedeeeeeeed  vvvvvvvvvvvvvvvv
oooooooooooooooo  jojjoojjjojjoojj  nmnnmmnnnmnnmmnn  dddddddcdddddddc  uuuuuuuuuuuuuuuu
oooooooooooloooo  nimnjnimnnijnmin  mtmmttmmmtmmttmm  bbbbbbbbbbbbbbbb  tuutsssssssstuut
oooooooooolololo  pmqpmpqqmppmpqmp  tttuttttttttuttt  dddbddddddcbdddd  svutkkkkkkkksvut
ooolooooooonnooo  rrrqprrrrqprrrqp  tutttsttuutttttp  cccbcccccccbcccc  svutkkkkkkkksvut
oooooooooooooooo  rqqqpqqqqqpqqqqp  ttttttttsttpqttt  cccbcccccccbcccc  svutkkkkkkkksvut
oooooooooooooooo  qqqpbqqqqpbqqqpb  sttsstttssttppst  bbbbbbbbbbbbbbbb  suutkkkkkkkksuut
oooooooooooooooo  pbbbbppqppbbppbb  WsWWWssWWWssWWWs  dddddddbdddddccb  suutkkkkkkkksuut
oooooonoonoooooo  qprrrrqpbrrrrqpr  WWWWWWWWWWWWWWWW  cccccccbcccccccb  suutkkkkkkkksuut
ooooooonnooooooo  qprqqqqpbrqqqqpq  WWWWWWWWWWWWWWWW  cccccccbcccccccb  suutkkkkkkkksuut
oooooooooooooooo  pbqqqqqpbqqqqpbq  WWWWWWWWWWWWWWWW  bbbbbbbbbbbbbbbb  stttkkkkkkkksttt
oooooooooooooooo  bbpqqppbbpqppbbp  WWWWWWWWWWWWWWWW  cddbddddddcbdddd  stttkkkkkkkksttt
oololoooooooorqo  rrqpbbbrrrqpbrrr  WWWWWWWWWWWWWWWW  cccbcccccccbcccc  stttkkkkkkkksttt
ooonoooooooooppo  qqqqpbrqqqqpbrqq  WWWWWWWWWWWWWWWW  cccbccbccccbcccc  sssskkkkkkkkssss
oooooooooooooooo  qqqppbqqqqppbqqq  WWWWWWWWWWWWWWWW  bbbbbbbbbbbbbbbb  sssskkkkkkkkssss
oooooooooooooooo  ppbbbbpppbbbbppp  WWWWWWWWWWWWWWWW  ddddcccbdddddddb  sssskkkkkkkkssss
"""
