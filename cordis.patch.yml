- insert:
    - id: devdesk
      name: dsh-devdesk
