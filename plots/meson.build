# Scripts and styles are compiled in, so that an installed poolbench needs no other files.
# kinds/lines.gp becomes the string LINES_GP in plots/assets.h.
fs = import('fs')
plot_assets = configuration_data()
foreach asset : [
  'gnuplot/page.gp',
  'kinds/dots.gp',
  'kinds/heatmap.gp',
  'kinds/incident.gp',
  'kinds/lines.gp',
  'kinds/percentiles.gp',
  'kinds/region.gp',
  'kinds/timeline.gp',
  'report/report.css',
  'report/report.js',
]
  text = fs.read(asset).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  plot_assets.set(fs.name(asset).underscorify().to_upper(), '"' + text + '"')
endforeach
configure_file(output: 'assets.h', configuration: plot_assets)

plots_lib = static_library('plots',
  'added.c',
  'chart/axis.c',
  'chart/chart.c',
  'chart/figure.c',
  'chart/style.c',
  'choose.c',
  'commands.c',
  'contrast.c',
  'effects.c',
  'findings/about.c',
  'findings/effect_words.c',
  'findings/findings.c',
  'findings/outcomes.c',
  'findings/ranking.c',
  'findings/scopes.c',
  'findings/standing.c',
  'findings/statements.c',
  'findings/studies.c',
  'findings/turns.c',
  'gnuplot/draw.c',
  'gnuplot/edits.c',
  'gnuplot/flaw.c',
  'gnuplot/heading.c',
  'gnuplot/script.c',
  'gnuplot/text.c',
  'kinds/dots.c',
  'kinds/lines.c',
  'kinds/percentiles.c',
  'kinds/region.c',
  'kinds/table.c',
  'kinds/timeline.c',
  'parse.c',
  'publish.c',
  'report/html.c',
  'report/provenance.c',
  'report/report.c',
  'report/sweep.c',
  'report/table.c',
  'report/verdict.c',
  'rivals.c',
  'selection.c',
  'verdict.c',
  'words/vocabulary.c',
  'words/workload.c',
  dependencies: results_dep,
)

plots_dep = declare_dependency(link_with: plots_lib, dependencies: results_dep)
