set tics scale 0
unset colorbox
colour(verdict) = verdict == 0 ? 0x0072b2 : verdict == 1 ? 0xe69f00 : verdict == 2 ? 0xdddddd : verdict == 3 ? 0x992200 : 0x000000
plot data index first using 1:2:(0.49):(0.48):(colour($3)) with boxxyerror lc rgb variable fs solid noborder, \
     data index first using 1:2:7:($3 == 1 || $3 == 2 ? 0x000000 : 0xffffff) with labels font ",11" tc rgb variable
