const time = (millis) => {
  if (millis < 1000) return `${millis} ms`;
  return millis < 120000
    ? `${Number((millis / 1000).toFixed(1))} s`
    : `${Number((millis / 60000).toFixed(1))} min`;
};

const series = (name, points, color, symbol, symbolSize, labelled) => ({
  name, symbol, symbolSize,
  type: 'scatter',
  itemStyle: {color, opacity: 0.75},
  label: {show: labelled, position: 'bottom', formatter: ({data}) => `partition ${data.task.partition}`},
  labelLayout: {hideOverlap: true},
  data: points.map((task) => ({value: [task.bytes, task.millis], task})),
});

for (const chart of page.data) {
  // Ticks at a power of two read as round sizes.
  const most = Math.max(8, ...[chart.ordinary, chart.outliers, chart.unsuccessful].flat().map(({bytes}) => bytes));
  const interval = 2 ** Math.ceil(Math.log2(most / 8));
  page.chart(chart.id, {
    grid: {left: 72, right: 40, top: 36, bottom: 48},
    legend: {right: 0, itemWidth: 14},
    xAxis: {
      name: 'data read', nameLocation: 'middle', nameGap: 28, axisLabel: {formatter: page.bytes},
      interval, max: interval * (Math.floor(most / interval) + 1),
    },
    yAxis: {name: 'task time', minInterval: 1, axisLabel: {formatter: time}},
    tooltip: page.tooltip(({data: {task}}) => [
      `partition ${task.partition}: ${task.outcome}`,
      `executor ${task.executor}`,
      `${page.bytes(task.bytes)} in ${page.count(task.rows)} rows`,
      time(task.millis),
    ]),
    series: [
      series('tasks', chart.ordinary, page.colors.plain, 'circle', 8, false),
      series('outliers', chart.outliers, page.colors.bad, 'diamond', 16, true),
      series('failed, killed or running', chart.unsuccessful, page.colors.warn, 'triangle', 14, true),
    ].filter(({data}) => data.length > 0),
  });
}
