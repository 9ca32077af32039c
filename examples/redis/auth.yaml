# Choose a password of your own, and keep it out of version control.
apiVersion: v1
kind: Secret
metadata: { name: cache-auth }
stringData: { password: first-password }
