ablation:
  methods: [generate]
