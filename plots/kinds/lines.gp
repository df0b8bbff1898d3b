# Column 2 is the position, nudged so that no interval hides another.
set grid noxtics ytics
plot for [b=first:last] data index b using 2:3:4:5 with yerrorbars ls style[b+1] dt 1 lw 1 pt -1, \
     for [b=first:last] data index b using 2:3 with linespoints ls style[b+1], \
     data index first:last using 2:($8 > 0 ? $3 : NaN) with points ls ring
