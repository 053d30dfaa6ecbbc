library:
  target: test
  outputs:
    test:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('LIBRARY_PORT') | as_number }}"
      user: headwater
      password: ""
      dbname: town
      schema: marts
      threads: 1
