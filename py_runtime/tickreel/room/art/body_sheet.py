"""The bodies. Each grows to any size by repeating what lies four pixels within its edges."""

SHEET = """
raft              lift              stone             crate             sliding-gate
.wwwwwwwwwwwwwv.  zzzzzzzzzzzzzzzy  .eeeeeeeeeeeeee.  .wwwwwwwwwwwwww.  43zzzzzzzzzzzz43
wv43vvvvvvvv43vu  z43yyyyyyyyyy43x  eeeeeeeeeeeeeeed  .wvvvvvvvvvvvvu.  32yyyyyyyyyyyy32
vu32uuuuuuuu32ut  z32bbbbbbbbbb32x  ee43dddddddddljc  .wvvvvvvvvvvvvu.  edxxxxxxxxxxxxdc
.syxssssssssyxs.  zybddddddddddcyx  ee32ddddddddddjc  .wwwwwwwwwwwwvu.  ed'''dc''dc'''cb
wwPywwwvwwwwPywv  zybdccccdccccbyx  eddddddddddddddc  .vvttttttttttut.  ed'''dc''dc'''cb
vvyxvvvvvuvvyxvu  zybdcedcdcedcbyx  eddddeeddddddddc  .vvtvuutvuutvut.  ed'''dc''dc'''cb
uuyxuuuuuuuuyxut  zybdcdbcdcdbcbyx  eddddddddddddddc  .vvtvuutvuutvut.  ed'''dc''dc'''cb
.syxssssssssyxs.  zybdccccdccccbyx  eddddddddddddddc  .vvtvu43vuutvut.  edyyyzyyyzyyyycb
wwPywwwwwwvwPywv  zybddddddddddcyx  edddddddddcddddc  .vvtv3332uutvut.  edxxxyxxxyxxxxcb
vvyxvuvvvvvvyxvu  zybdcedcdcedcbyx  eddddddddddcdddc  .vvtvu21vuutvut.  ed'''dc''dc'''cb
uuyxuuuuuuuuyxut  zybdcdbcdcdbcbyx  eddddddddddddddc  .vvtvuutvuutvut.  ed'''dc''dc'''cb
.syxssssssssyxs.  zybdccccdccccbyx  eddddddddddddddc  .vvtvuutvuutvut.  ed'''dc''dc'''cb
wwPywwwwwwwwPywv  z43bbbbbbbbbb43x  eljdddddddddddcc  .vvttttttttttut.  ed'''dc''dc'''cb
vvyxvvvvvvvvyxvu  z32yyyyyyyyyy32x  djjccccccccccccb  .eevvvvvvvvvvdc.  edyyyyyyyyyyyycb
uuyxuuuuuuuuyxut  xxxxxxxxxxxxxxxx  bbibbbbbbbbbbbba  .dcuuuuuuuuuucb.  dcxxxxxxxxxxxxbb
.txxttttttttxxt.  tttttttttttttttt  .aaaaaaaaaaaaaa.  ----------------  aa-aa------aa-aa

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
