export default {
  title: ['Kannel’s URL', 'Kannel 接口'],
  help: '供调用 Kannel 的 /cgi-bin/sendsms 的程序使用。',
  common: ['listen', 'dlr_urls'],
  settings: {
    listen: [
      'Its own port',
      '专用端口',
      '另一个端口，例如 Kannel 的 `127.0.0.1:13013`，只提供 `/cgi-bin/sendsms`，不使用 TLS。`[http]` 的端口也始终提供该接口。',
      '监听本机以外的地址时，必须允许明文。',
    ],
    allow_plain: [
      'Allow plain HTTP',
      '允许明文',
      '是否允许该端口监听本机以外的地址。密码和短信内容将以明文经过网络。',
    ],
    dlr_urls: [
      'Allowed report addresses',
      '允许的状态报告地址',
      '`dlr-url` 必须以其中之一开头。不设置：拒绝带有 `dlr-url` 的请求。',
    ],
  },
};
