/* The Blocklist page. */
export const en = {
  block: 'Block',
  'block.title': 'Block a number',
  'block.reason': 'Reason (optional)',
  'block.added': 'Added',
  'block.done': '{number} is blocked.',
  'blocklist.none': 'No number is blocked',
  unblock: 'Unblock',
  'unblock.title': 'Unblock this number?',
  'unblock.text': 'Messages can go to it again. Its owner may have asked not to get any.',
  'unblock.done': '{number} is no longer blocked.',
  'block.hint': 'The block covers every spelling of the number.',
  'block.where': 'Database: {names}.|Databases: {names}.',
  'block.ownList':
    'This blocks it in the database {name}. Each other database has its own list, and can still send to it.',
  'block.everywhere': 'Also block it in: {names}',
  'block.already': '{number} was already blocked.',
  'block.newReason': '{number} was already blocked, and now has the new reason.',
  'failure.partly_blocked':
    'The number could not be blocked in: {name}. It is blocked in the other databases. Try again.',
};

export const zh = {
  block: '拉黑',
  'block.title': '加入黑名单',
  'block.reason': '原因（选填）',
  'block.added': '加入时间',
  'block.done': '已将 {number} 加入黑名单。',
  'blocklist.none': '黑名单为空',
  unblock: '移出',
  'unblock.title': '将该号码移出黑名单？',
  'unblock.text': '移出后将可以再向该号码发送短信。请注意，对方可能曾要求退订。',
  'unblock.done': '已将 {number} 移出黑名单。',
  'block.hint': '该号码的各种写法都会被拦截。',
  'block.where': '数据库：{names}。',
  'block.ownList': '此操作只在数据库 {name} 中拉黑。其他数据库各有自己的黑名单，仍可向该号码发送。',
  'block.everywhere': '同时在以下数据库中拉黑：{names}',
  'block.already': '{number} 已在黑名单中。',
  'block.newReason': '{number} 已在黑名单中，原因已更新。',
  'failure.partly_blocked': '未能在以下数据库中拉黑该号码：{name}。其他数据库已拉黑，请重试。',
};
