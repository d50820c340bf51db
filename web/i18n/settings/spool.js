export default {
  title: ['Spool folders', '文件队列'],
  help: '用 Gammu 或 smstools3 格式的文件收发短信的一组文件夹。',
  common: ['format', 'outgoing', 'sent', 'failed', 'incoming'],
  settings: {
    format: ['Format', '格式', '文件采用哪种格式：Gammu SMSD 或 smstools3。'],
    outgoing: [
      'Outgoing folder',
      '待发文件夹',
      '程序把要发送的文件放入此文件夹。',
      '每个待发文件夹只能用于一处；待发和接收文件夹至少要设置一个。',
    ],
    sent: ['Sent folder', '已发文件夹', '发送后文件移到这里。未设置时删除文件。'],
    failed: [
      'Failed folder',
      '失败文件夹',
      '未能发送的文件移到这里。未设置时为 state_dir 中的 failed/名称。',
    ],
    incoming: ['Incoming folder', '接收文件夹', '每收到一条短信，就在这里写入一个文件。'],
    reports: [
      'Reports folder',
      '状态报告文件夹',
      '此队列的短信每有一个最终状态报告，就在这里写入一个文件。可以与接收文件夹相同。',
    ],
    database: ['Database', '数据库', '短信经过的数据库。有多个数据库时必填。'],
    route: ['Route', '路由', '文件未指定时使用的模块或分组。'],
    modems: ['Modems', '模块', '设置后，接收文件夹只写入这些模块或分组收到的短信。'],
    request_reports: ['Ask for reports', '请求状态报告', '文件未说明时，是否请求状态报告。'],
    incoming_format: [
      'Received text',
      '接收文本的编码',
      '收到的文本如何写入。latin9 仅用于 smstools，backup 仅用于 Gammu。',
    ],
    international_prefixes: [
      'International prefixes',
      '国际号码前缀',
      '用于 smstools：设置后，不带 + 的号码只有以这些前缀开头才算国际号码。',
    ],
    national_prefixes: [
      'National prefixes',
      '国内号码前缀',
      '用于 smstools：不带 + 且以这些前缀开头的号码算国内号码。',
    ],
    blacklist: [
      'Blacklist file',
      '黑名单文件',
      'smstools3 格式的前缀列表。发往这些号码的文件将失败。',
    ],
    whitelist: ['Whitelist file', '白名单文件', '格式同上。设置后，发往其他号码的文件将失败。'],
    settle_time: [
      'Settle time',
      '静置时间',
      '直接在待发文件夹中写入的文件，须保持不变多久才发送。移入的文件立即发送。',
    ],
  },
};
