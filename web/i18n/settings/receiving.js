export default {
  title: ['Receiving', '接收'],
  help: '适用于所有收到的短信的规则。',
  common: ['opt_out_keywords', 'join_timeout'],
  settings: {
    join_timeout: [
      'Wait for missing parts',
      '等待缺失分段',
      '超过这段时间后，分段不全的长短信按现状存入收件箱。',
    ],
    opt_out_keywords: [
      'Opt-out words',
      '退订关键词',
      '短信内容恰好是其中之一时，发件人将被加入黑名单。',
    ],
  },
};
