evaluation:
  models: [base, align, vit, m3]
  methods: [generate]
  conditions: [as_given]
