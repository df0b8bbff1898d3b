# Lightness rises evenly with the value, so the map reads in grey too.
set palette defined (0 "#440154", 1 "#3b528b", 2 "#21918c", 3 "#5ec962", 4 "#fde725")
set tics scale 0
unset grid
plot data index first using 1:2:(0.5):(0.5):3 with boxxyerror fc palette fs solid border rgb "white", \
     data index first using 1:2:7:($6 > 0.55 ? 0x000000 : 0xffffff) with labels font ",11" tc rgb variable
