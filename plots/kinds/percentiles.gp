set grid xtics ytics
plot for [b=first:last] data index b using 1:4:5 with filledcurves ls style[b+1] fs transparent solid 0.13 noborder, \
     for [b=first:last] data index b using 1:3 with linespoints ls style[b+1] pointinterval 3, \
     data index first:last using 1:($8 > 0 ? $3 : NaN) every 3 with points ls ring
