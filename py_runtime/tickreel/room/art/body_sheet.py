"""The bodies. Each grows to any size by repeating what lies four pixels within its edges."""

SHEET = """
raft              lift              stone             crate             sliding-gate
.wwwwwwwwwwwwwv.  zzzzzzzzzzzzzzzy  .ffffffffffffee.  .wwwwwwwwwwwwww.  43zzzzzzzzzzzz43
wv43vvvvvvvv43vu  z43yyyyyyyyyy43x  ffeeeeeeeeeeeeed  .wvvvvvvvvvvvvu.  32yyyyyyyyyyyy32
vu32uuuuuuuu32ut  z32bbbbbbbbbb32x  feeeeeeeeeeeeljd  .wvvvvvvvvvvvvu.  edxxxxxxxxxxxxdc
.syxssssssssyxs.  zybddddddddddcyx  feeeeeeeeeeeeejd  .wwwwwwwwwwwwvu.  ed'''dc''dc'''cb
wwPywwwvwwwwPywv  zybdccccdccccbyx  feeeeeedeeeeeeed  .vvttttttttttut.  ed'''dc''dc'''cb
vvyxvvvvvuvvyxvu  zybdcedcdcedcbyx  feeeee32deeeeeed  .vvtvuutvuutvut.  ed'''dc''dc'''cb
uuyxuuuuuuuuyxut  zybdcdbcdcdbcbyx  feeee3ee2eeeeeed  .vvtvuutvuutvut.  ed'''dc''dc'''cb
.syxssssssssyxs.  zybdccccdccccbyx  feeee2ee1eeeeeed  .vvtvu43vuutvut.  edyyyzyyyzyyyycb
wwPywwwwwwvwPywv  zybddddddddddcyx  feeeee21eeeeeeed  .vvtv3332uutvut.  edxxxyxxxyxxxxcb
vvyxvuvvvvvvyxvu  zybdcedcdcedcbyx  feeeeeeeeedeeeed  .vvtvu21vuutvut.  ed'''dc''dc'''cb
uuyxuuuuuuuuyxut  zybdcdbcdcdbcbyx  feeeeeeeeeedeeed  .vvtvuutvuutvut.  ed'''dc''dc'''cb
.syxssssssssyxs.  zybdccccdccccbyx  feeeeeeeeeeeeeed  .vvtvuutvuutvut.  ed'''dc''dc'''cb
wwPywwwwwwwwPywv  z43bbbbbbbbbb43x  eljeeeeeeeeeeedd  .vvttttttttttut.  ed'''dc''dc'''cb
vvyxvvvvvvvvyxvu  z32yyyyyyyyyy32x  djjddddddddddddc  .eevvvvvvvvvvdc.  edyyyyyyyyyyyycb
uuyxuuuuuuuuyxut  xxxxxxxxxxxxxxxx  ccicccccccccccbb  .dcuuuuuuuuuucb.  dcxxxxxxxxxxxxbb
.txxttttttttxxt.  tttttttttttttttt  .bbbbbbbbbbbbbb.  ----------------  aa-aa------aa-aa

crate/side        crate/top         sliding-gate/top
eewwwwwwwwwwwwee  eewwwwwwwwwwwwee  43zzzzzzzzzzzz43
edvvvvvvvvvvvvdc  edwwwwwwwwwwwwdc  32yyyyyyyyyyyy32
wvttttttttttttvu  wwuuuuuuuuuuuuwv  zy'''dc''dc'''yx
wvtvuutvuutvutvu  wwuvvvvvvvvvvvwv  zy'''dc''dc'''yx
wvtvuutvuutvutvu  wwuvvvwwwvvvvvwv  zy'''dc''dc'''yx
wvtvuutvuutvutvu  wwuvvvvvvvvvvvwv  zy'''dc''dc'''yx
wvtvuut43utvutvu  wwuuuuuuuuuuuuwv  zy'''dc''dc'''yx
wvtvuu3332tvutvu  wwuvvvvvvvvvvvwv  zy'''dc''dc'''yx
wvtvuut21utvutvu  wwuvvvvvvwwwvvwv  zy'''dc''dc'''yx
wvtvuutvuutvutvu  wwuvvvvvvvvvvvwv  zy'''dc''dc'''yx
wvtvuutvuutvutvu  wwuuuuuuuuuuuuwv  zy'''dc''dc'''yx
wvtvuutvuutvutvu  wwuvvvvvvvvvvvwv  zy'''dc''dc'''yx
wvtvuutvuutvutvu  wwuvwwvvvvvvvvwv  zy'''dc''dc'''yx
wvttttttttttttvu  wwuvvvvvvvvvvvwv  zy'''dc''dc'''yx
edvvvvvvvvvvvvdc  edwwwwwwwwwwwwdc  43yyyyyyyyyyyy43
dcuuuuuuuuuuuucb  dcvvvvvvvvvvvvcb  32xxxxxxxxxxxx32

raft/side         lift/side         stone/side
uwvuuwvuuwvuuwvu  zzzzzzzzzzzzzzzz  eeeeeeeeeeeeeeee
wwvuwwvuwwvuwwvu  yyyyyyyyyyyyyyyy  ddddjidddddddddd
vvutvvutvvutvvut  xxxxxxxxxxxxxxxx  dcddidddcddddcdd
sttssttssttsstts  bbbbbbbbbbbbbbbb  cccbcccccccbcccc

lift/shaft        stone/shaft
dcbaaaaaaaaaadcb  dddddddcdddddddc
dcbxyaaaaaayxdcb  dcccccccdccccccb
dcbaaxyaayxaadcb  dccccccbdcccbccb
dcbaaaayxaaaadcb  cccbcccbcccccccb
dcbaayxaaxyaadcb  dddcdddddddcdddd
dcbyxaaaaaaxydcb  cccbdccccccbdccc
dcbaaaaaaaaaadcb  cccbdcccbccbdccc
dcbcccccccccbdcb  bbbbbbbbbbbbbbbb
"""
