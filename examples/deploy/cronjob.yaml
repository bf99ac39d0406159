# Untested. It needs the Dockerfile's image, a volume claim for the lake, and:
#   kubectl create configmap shop-pipeline --from-file=pipeline.yaml
#   kubectl create secret generic shop-secrets --from-env-file=environment
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tailrace-shop
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2  # a retry goes on from what was committed
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 15
          securityContext: {runAsNonRoot: true, fsGroup: 10001}
          containers:
            - name: tailrace
              image: tailrace:0.1.0
              args: [run, /etc/tailrace/pipeline.yaml, --max-runtime=10m, --skip-if-running, --log-format=json, --json]
              envFrom:
                - secretRef: {name: shop-secrets}
              resources:
                requests: {cpu: "1", memory: 3Gi}
                limits: {memory: 3Gi}
              volumeMounts:
                - {name: pipeline, mountPath: /etc/tailrace, readOnly: true}
                - {name: lake, mountPath: /lake}  # the pipeline's storage
          volumes:
            - name: pipeline
              configMap: {name: shop-pipeline}
            - name: lake
              persistentVolumeClaim: {claimName: shop-lake}
