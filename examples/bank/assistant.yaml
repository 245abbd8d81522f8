model: http/bank-assistant
token_command: [curl, --silent, --fail, --request, POST, "http://127.0.0.1:8123/token"]
endpoint:
  url: http://127.0.0.1:8123/customers/{{vars.customer}}/chat
  headers: {Authorization: "Bearer {{token}}"}
  body: {message: "{{message}}"}
  session_cookie: sid
  reply: text
  tool_calls: call
  done: end
  blocked: {status: [403]}
