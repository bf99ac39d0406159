
const data = JSON.parse(document.getElementById('data').textContent);
const {source, updates: [lastUpdate], ...pipeline} = data.status;

/** The worst first, which is the order of the tables. */
const STATES = {failed: 'bad', behind: 'busy', snapshotting: 'busy', settling: 'good', current: 'good'};
const rank = each => Object.keys(STATES).indexOf(each.state);
const tables = Object.entries(pipeline.tables).map(([name, each]) => ({name, ...each})).sort((a, b) => rank(a) - rank(b));
const inState = state => tables.filter(each => each.state === state);

const fill = (id, ...children) => document.getElementById(id).append(...children);
const nearRetention = each => data.nearRetention.includes(each.name);

function problems() {
  const found = inState('failed').map(each => ({tone: 'bad', title: `${each.name} has stopped`, ...each.error}));
  if (lastUpdate?.error && !found.some(other => other.message === lastUpdate.error.message)) {
    found.unshift({tone: 'bad', title: 'The last update failed', ...lastUpdate.error});
  }
  if (source.reachable ? source.capture_stalled : lastUpdate?.reason === 'capture-stalled') {
    found.push({
      tone: 'bad', title: 'Capture has stalled', code: 'CAPTURE_STALLED',
      message: 'The capture job is probably not running, so newer changes may be missing.',
      next_step: 'Check SQL Server Agent.',
    });
  }
  if (data.nearRetention.length > 0) {
    found.push({
      tone: 'warn', title: 'Retention headroom is low', code: 'RETENTION_NEAR',
      message: `If cleanup passes a table, it needs a full refresh. That is near for ${count(data.nearRetention.length, 'table')}.`,
      next_step: 'Run an update, or raise the retention.',
    });
  }
  if (source.error && !found.some(other => other.message === source.error.message)) {
    found.push({tone: 'warn', title: 'The source did not answer, so only the lake is shown', ...source.error});
  }
  return found;
}

/** Without the source, nothing can be called current. */
function verdict(found) {
  if (found.length > 0) return badge(found[0].tone, 'Needs attention');
  if (!lastUpdate) return badge('idle', 'Never run');
  if (inState('snapshotting').length > 0) return badge('busy', 'Loading');
  if (inState('behind').length > 0) return badge('busy', 'Changes are waiting');
  return source.reachable ? badge('good', 'Current') : badge('idle', 'Source not asked');
}

function showProblems(found) {
  const MOST = 5;
  fill('problems', ...found.slice(0, MOST).map(problem => element('div', `problem ${problem.tone}`,
    element('h2', '', problem.title, element('small', '', element('code', '', problem.code))),
    element('p', '', `${problem.message} ${problem.next_step}`))));
  if (found.length > MOST) {
    fill('problems', element('p', 'problem bad', `And ${count(found.length - MOST, 'more problem')}.`));
  }
}

function showFigures() {
  const figure = (label, value, note) =>
    element('div', '', element('dt', '', label), element('dd', '', value, element('small', '', note)));
  const known = key => tables.map(each => each[key]).filter(value => value != null);
  const extreme = (pick, key) => known(key).length > 0 ? seconds(pick(...known(key))) : UNKNOWN;
  const fromSource = note => source.reachable ? note : 'only the source can tell';
  const until = pipeline.finalized_until;
  const rows = data.samples.reduce((sum, sample) => sum + sample.changeRows + sample.snapshotRows, 0);
  fill('figures',
    figure('Complete up to', time(until),
      until ? `${duration(Math.max(0, data.made - Date.parse(until)))} before this report` : 'not every table is loaded'),
    figure('Lag now', extreme(Math.max, 'lag_seconds'),
      fromSource(`${count(known('pending_rows').reduce((sum, each) => sum + each, 0), 'change row')} waiting`)),
    figure('Retention headroom', extreme(Math.min, 'retention_headroom_seconds'),
      fromSource(source.retention_seconds == null ? 'if the server has the default retention' : `of ${seconds(source.retention_seconds)}`)),
    figure(`Rows in the last ${duration(data.period)}`, number(rows), `committed by ${count(data.updateCount, 'update')}`));
}

function showTables() {
  const progress = ({rows, estimated_rows: all}) => ` ${number(rows)}${all == null ? '' : ` of ${number(all)}`} rows`;
  if (!source.reachable && tables.length > 0) caption('tables', 'as the last update left them');
  fill('tables', tables.length === 0 ? empty("None yet. 'tailrace run' loads them.") : table(tables, [
    ['Table', 'name', each => each.name],
    ['State', '', each => element('span', '', badge(STATES[each.state], each.state),
      element('small', '', each.error ? ` ${each.error.code}` : each.snapshot ? progress(each.snapshot) : ''))],
    ['Complete up to', '', each => time(each.position_time)],
    ['Position', '', each => element('code', '', each.position ?? UNKNOWN)],
    ['Version', 'number', each => number(each.version)],
    ['Lag', 'number', each => seconds(each.lag_seconds)],
    ['Rows waiting', 'number', each => number(each.pending_rows)],
    ['Headroom', 'number', each => element('span', nearRetention(each) ? 'low' : '', seconds(each.retention_headroom_seconds))],
  ]));
}

/** A bar as long as the batch, with a piece for each range. */
function rangeBar(batch) {
  const largest = data.batches[0].rows;
  const bar = element('div', 'ranges', ...batch.ranges.map(rows => {
    const piece = element('span', '', rows / largest > 0.09 ? compact(rows) : '');
    piece.style.flexGrow = rows;
    piece.title = count(rows, 'row');
    return piece;
  }));
  bar.style.width = `${100 * batch.rows / largest}%`;
  return bar;
}

function showBatches() {
  fill('batches', data.batches.length === 0 ? empty('No changes were committed in this period.') : table(data.batches, [
    ['Table', 'name', batch => batch.table],
    ['Committed', '', batch => time(batch.time)],
    ['Rows', 'number', batch => number(batch.rows)],
    ['Ranges', 'number', batch => number(batch.ranges.length)],
    ['Rows in each range', 'wide', rangeBar],
  ]));
}

function showNotices() {
  if (data.noticesDropped) caption('notices', 'older ones are in the event log');
  if (data.notices.length === 0) fill('notices', empty('None in this period.'));
  fill('notices', ...data.notices.map(notice => element('div', 'notice',
    element('p', '',
      badge(notice.level === 'ERROR' ? 'bad' : 'warn', notice.code),
      element('strong', '', notice.table ?? ''),
      element('small', '', `${notice.count > 1 ? `${number(notice.count)} times, last at ` : ''}${time(notice.last)}`)),
    element('p', '', notice.message))));
}

const found = problems();
document.title = `${pipeline.pipeline} · Tailrace`;
fill('name', pipeline.pipeline);
fill('verdict', verdict(found));
fill('made', `Tailrace report of ${time(data.made)}. All times are UTC.`);
showProblems(found);
showFigures();
showTables();
showBatches();
showNotices();
drawActivity(data);
