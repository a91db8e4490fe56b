const percent = (share) => `${Number((100 * share).toFixed(1))}%`;
const compact = new Intl.NumberFormat('en-US', {notation: 'compact'}).format;
const brief = (measure) => (measure === 'bytes' ? page.bytes : compact);
const exact = (measure) => (measure === 'bytes' ? page.bytes : page.count);

const days = page.data.trend;
const line = (name, field, color, type) => ({
  name, color,
  type: 'line',
  showSymbol: days.length === 1,
  lineStyle: {type, width: field === 'row_share' ? 2 : 1.5},
  data: days.map((day) => day[field]),
});
const marks = (level, color) => ({
  color,
  name: level,
  type: 'scatter',
  z: 3,
  data: days.flatMap((day) => day.alerts
    .filter((alert) => alert.rule === 'unknown-share' && alert.level === level)
    .map((alert) => [day.date, alert.value])),
});
page.chart('trend', {
  grid: {left: 48, right: 40, top: 36, bottom: 24},
  legend: {right: 0},
  xAxis: {type: 'category', data: days.map((day) => day.date)},
  yAxis: {axisLabel: {formatter: percent}},
  tooltip: page.tooltip(([{axisValue}]) => {
    const day = days.find(({date}) => date === axisValue);
    return [
      day.date,
      `${percent(day.row_share)} of rows, ${percent(day.byte_share)} of bytes`,
      day.baseline === null ? 'no baseline yet' : `baseline ${percent(day.baseline)}`,
      ...day.alerts.map(({level, rule}) => `${level} ${rule}`),
    ];
  }, 'axis'),
  series: [
    line('by rows', 'row_share', page.colors.plain, 'solid'),
    line('by bytes', 'byte_share', page.colors.muted, 'dotted'),
    line('baseline', 'baseline', page.colors.good, 'dashed'),
    marks('warn', page.colors.warn),
    marks('error', page.colors.bad),
  ],
});

for (const [measure, bars] of Object.entries(page.data.top)) {
  page.chart(`top-${measure}`, {
    grid: {left: 116, right: 64, top: 4, bottom: 4},
    xAxis: {show: false, max: 'dataMax'},
    yAxis: {
      type: 'category',
      inverse: true,
      data: bars.map(({label}) => label),
      axisTick: {show: false},
      axisLabel: {interval: 0, width: 104, overflow: 'truncate'},
    },
    tooltip: page.tooltip(({data}) => [data.key, exact(measure)(data.value)]),
    series: [{
      type: 'bar',
      barMaxWidth: 20,
      label: {show: true, position: 'right', formatter: ({value}) => brief(measure)(value)},
      data: bars.map(({label, value, hot}) => (
        {value, key: label, itemStyle: {color: hot ? page.colors.bad : page.colors.plain}})),
    }],
  });
}

for (const {measure, target, plain, planned} of page.data.loads) {
  page.chart(`load-${measure}`, {
    grid: {left: 68, right: 8, top: 32, bottom: 24},
    legend: {right: 0, itemWidth: 14},
    xAxis: {type: 'category', data: plain.map((_, place) => place + 1), axisTick: {show: false}},
    yAxis: {axisLabel: {formatter: brief(measure)}},
    tooltip: page.tooltip(([{dataIndex}]) => [
      `without the plan: ${exact(measure)(plain[dataIndex])}`,
      `with the plan: ${exact(measure)(planned[dataIndex])}`,
      `target for a task: ${exact(measure)(target)}`,
    ], 'axis'),
    series: [
      {name: 'without the plan', type: 'bar', color: page.colors.bad, barWidth: '90%', data: plain},
      {name: 'with it', type: 'line', color: page.colors.good, step: 'middle', showSymbol: false, data: planned},
    ],
  });
}
