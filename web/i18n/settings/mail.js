export default {
  title: ['E-mail', '电子邮件'],
  help: '规则发送电子邮件所用的服务器。',
  common: ['url', 'from', 'user', 'password'],
  settings: {
    url: ['Server', '服务器', '使用 STARTTLS 时写 smtp://host:587，否则写 smtps://host:465。'],
    from: ['Sender', '发件人', '每封邮件的发件地址。设置了服务器时必填。'],
    user: ['User', '用户名', '服务器要求登录时使用的账户。', '用户名和密码必须同时填写。'],
    password: ['Password', '密码', '该账户的密码。'],
    allow_plain: [
      'Allow without TLS',
      '允许不加密',
      '其他机器上的服务器不支持 TLS 时，也照常发送。',
    ],
    ca_file: ['Trusted certificates', '信任的证书', '用来代替系统证书的受信任证书。'],
    timeout: ['Time limit', '时限', '发送一封邮件的最长等待时间。'],
  },
};
