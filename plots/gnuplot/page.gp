if (!exists("format")) { format = "svg" }
set encoding utf8
if (format eq "svg") { set terminal svg size width,height dynamic name svg_title font "Helvetica,13" noenhanced background "white" }
if (format eq "png") { set terminal pngcairo size 2*width,2*height font "Helvetica,13" fontscale 1.5 linewidth 2 pointscale 2 noenhanced }
if (format eq "pdf") { set terminal pdfcairo size width/96.0,height/96.0 font "Helvetica,13" fontscale 0.375 linewidth 0.75 pointscale 0.75 noenhanced }
set output name.".".format
data = name.".dat"
# A character that the SVG driver would leave unescaped, or take for the start of an escape.
literal(character, code) = format eq "svg" ? sprintf("&#x%x;", code) : character
unset key
unset colorbox
set border 3 lc rgb "#555555"
set tics nomirror out scale 0.5,0 font ",12" textcolor rgb "#222222"
set xtics offset 0,0.3
set grid lt 1 lc rgb "#e4e4e4"
set errorbars 0.7
set pointintervalbox 0
set clip two
# Drawn round each overloaded point.
ring = 99
set style line ring lc rgb "#444444" lw 1 pt 6 ps 1.4
