# Health checks for Argo CD: kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd-health.yaml
data:
  resource.customizations.health.belay.dev_StatefulRollout: &check |
    local status = obj.status
    if status == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "The operator has yet to see this change." }
    end
    local health = { status = "Progressing" }
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Ready" then
        health.message = condition.message
        if condition.status == "True" then health.status = "Healthy" end
      end
      if condition.type == "Stalled" and condition.status == "True" then
        return { status = "Degraded", message = condition.message }
      end
    end
    if status.reason == "NeedsPodsDeletion" or status.reason == "AwaitingApproval" then health.status = "Suspended" end
    return health
  resource.customizations.health.belay.dev_StatefulService: *check
