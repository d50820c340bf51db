export default {
  title: ['Webhooks', 'Webhook 回调'],
  help: '接收状态、来信和故障通知的地址。',
  common: ['url', 'secret', 'events', 'database'],
  settings: {
    url: [
      'Address',
      '地址',
      '必填：事件发往的地址。',
      '请填写 https://主机/路径 或 http://主机/路径。',
    ],
    secret: [
      'Signing key',
      '签名密钥',
      '用于签名的密钥，至少 16 个字符。',
      '密钥至少需要 16 个字符。',
    ],
    events: [
      'Events',
      '事件',
      '需要通知的事件。',
      '事件可以是 status、received、call 或 trouble。',
    ],
    database: ['Database', '数据库', '设置后只通知此数据库的事件。', '只能填写已有的数据库名称。'],
    method: ['Method', '请求方法', 'HTTP 请求方法。'],
    header: ['Headers', '请求头', '附加的请求头，其值可以包含字段。', '请按“名称: 值”的格式填写。'],
    body: [
      'Body',
      '请求体',
      '每个事件的请求体模板。未设置时发送 JSON 格式的事件。',
      'JSON 中的字段必须写在引号内；GET 请求不能有请求体。',
    ],
    content_type: ['Content type', '内容类型', '请求体的类型，也决定字段如何转义。'],
    ca_file: ['Trusted certificates', '信任的证书', '要信任的证书，代替系统证书。'],
    timeout: ['Time-out', '超时', '等待响应的最长时间。'],
  },
};
