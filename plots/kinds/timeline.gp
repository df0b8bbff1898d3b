set grid noxtics ytics
plot for [b=first:last] data index b using 1:3 with fsteps ls style[b+1]
