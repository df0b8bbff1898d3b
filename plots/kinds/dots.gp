set grid xtics noytics
set ytics scale 0
plot for [b=first:last] data index b using 3:1:4:5 with xerrorbars ls style[b+1] dt 1 lw 1.4 pt -1, \
     for [b=first:last] data index b using 3:1 with points ls style[b+1], \
     data index first:last using ($8 > 0 ? $3 : NaN):1 with points ls ring, \
     for [b=first:last] data index b using (edge):1:7 with labels left offset 0.5,0 font ",11" tc ls style[b+1]
