set grid ytics
plot for [b=first:last] data index b using 1:3:4:5 with yerrorbars ls style[b+1] dt 1 lw 1 ps 0, \
     for [b=first:last] data index b using 1:3 with linespoints ls style[b+1]
