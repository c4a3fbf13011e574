checks:
  lint:
    command: [npx, eslint, "{files}"]
