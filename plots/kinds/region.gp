set tics scale 0
unset colorbox
colour(verdict) = verdict == 0 ? 0x0072b2 : verdict == 1 ? 0xe69f00 : 0xdddddd
plot data index first using 1:2:(0.49):(0.48):(colour($3)) with boxxyerror lc rgb variable fs solid noborder, \
     data index first using 1:2:7:($3 == 0 ? 0xffffff : 0x000000) with labels font ",11" tc rgb variable
