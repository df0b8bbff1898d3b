set grid noxtics ytics
plot for [b=first:last] data index b using 1:3 with linespoints ls style[b+1] pointinterval 6
