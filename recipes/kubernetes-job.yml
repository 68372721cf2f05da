# One campaign as an Indexed Job, for Kubernetes 1.33 or later. Put in your image and your tool.
# The image needs Node.js, g++, your tool, and difftest on its PATH.
#
# The log of a pod that succeeded is its shard's report and nothing else, so no volume is shared.
# The first loop waits until the Job has ended, well or badly. `kubectl wait` would sit out a failed one.
#
#   kubectl apply -f kubernetes-job.yml
#   while state=$(kubectl get job/difftest -o 'jsonpath={.status.conditions[?(@.status=="True")].type}'); do
#     case $state in
#       *Complete*) break ;;
#       *Failed*) kubectl logs -l batch.kubernetes.io/job-name=difftest --prefix >&2; break ;;
#     esac
#     sleep 10
#   done
#   for index in 0 1 2 3; do
#     pod=$(kubectl get pods --field-selector status.phase=Succeeded -o name \
#       -l "batch.kubernetes.io/job-name=difftest,batch.kubernetes.io/job-completion-index=$index" | head -n 1)
#     kubectl logs "$pod" >"shard-$((index + 1)).json"
#   done
#   difftest merge shard-*.json --export report.html
#   kubectl delete job/difftest
apiVersion: batch/v1
kind: Job
metadata:
  name: difftest
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 2
  # The Job fails after an hour, also if its pods never start. Raise this for a longer campaign.
  activeDeadlineSeconds: 3600
  podFailurePolicy:
    rules:
      # An evicted pod is replaced without using up a retry.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # A wrong call is as wrong the next time, and in every shard.
      - action: FailJob
        onExitCodes:
          containerName: shard
          operator: In
          values: [2]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
      containers:
        - name: shard
          image: registry.example.com/my-hasher-with-difftest:1
          env:
            # The same as `completions`.
            - name: SHARDS
              value: "4"
            - name: SEED
              value: "7"
          command:
            - sh
            - -c
            - |
              # Kubernetes counts from 0, and difftest from 1.
              difftest hasher --tool 'my-hasher {tree}' --trees 20000 --jobs 3 \
                --seed "$SEED" --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS" \
                --results /tmp/results --json 2>/tmp/progress
              status=$?
              # Status 1 means findings: the shard is done, and must not be retried.
              [ "$status" -le 1 ] && exit 0
              cat /tmp/progress >&2
              exit "$status"
          resources:
            requests:
              cpu: "2"
              # What /dev/shm holds counts as the container's memory.
              memory: 3Gi
          volumeMounts:
            - name: shm
              mountPath: /dev/shm
      volumes:
        # A container's own /dev/shm has 64 MiB. With less than 1 GiB free there, difftest puts its trees
        # on disk, where it cannot choose the order of a listing.
        - name: shm
          emptyDir:
            medium: Memory
            sizeLimit: 2Gi
