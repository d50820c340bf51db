export default {
  title: ['Console and API', '控制台与 API'],
  help: '控制台、API 和监控所用的端口。',
  common: ['listen', 'host_names', 'session_timeout'],
  settings: {
    listen: [
      'Address',
      '监听地址',
      '控制台、API 和监控指标的地址。端口为 0 时自动选择。端口被占用时，服务会记录日志并继续发送。非本机地址需要 `certificate` 或 `allow_plain`。',
      '请填写“主机:端口”或 off。非本机地址需要证书，或者允许不加密。',
    ],
    certificate: [
      'Certificate',
      '证书',
      '包含证书及证书链的 PEM 文件。设置后使用 HTTPS。重新加载配置时会再次读取证书和私钥。',
    ],
    key: ['Private key', '私钥', '证书私钥的 PEM 文件。'],
    allow_plain: [
      'Allow without TLS',
      '允许不加密',
      '是否允许在没有 TLS 时监听非本机地址。密码、令牌和短信内容将以明文在网络上传输。',
    ],
    host_names: [
      'Host names',
      '主机名',
      '浏览器访问未加密端口或其前端代理时使用的名称。IP 地址和 `localhost` 始终可用。设置了 `certificate` 时，初始设置链接使用第一个名称。',
      '主机名只能包含字母、数字、“-”和“.”，不带端口。',
    ],
    session_timeout: ['Sign-in lasts', '登录有效期', '一次登录的有效时间。'],
    request_timeout: [
      'Request time-out',
      '请求超时',
      '客户端发送请求或读取响应的最长时间，每 64 KB 另加一秒。',
    ],
  },
};
