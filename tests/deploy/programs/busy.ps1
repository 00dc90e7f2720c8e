# Keeps PowerShell's parser, interpreter, compiler and cmdlets busy.
[Console]::WriteLine('ready')
for ($round = 0; ; $round++) {
    $rows = 1..50 | ForEach-Object { [pscustomobject]@{ Name = "row $_"; Size = $_ * $round % 17 } }
    $null = $rows | Where-Object Name -match '\d$' | Sort-Object Size | ConvertTo-Json | ConvertFrom-Json
    $null = $rows | Group-Object Size | Format-Table | Out-String
    $null = Invoke-Expression "`$sum = 0; foreach (`$i in 1..200) { `$sum += `$i * $round }; `$sum"
    try { throw "round $round" } catch { $null = $_.Exception.Message }
}
