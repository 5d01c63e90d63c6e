version: 1
assume:
  argoCdVersion: 3.4.3
  kubernetesVersion: '1.34'
controllers: []
